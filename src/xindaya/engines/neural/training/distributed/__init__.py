"""Data parallelism over threads, and over the processes that torchrun starts.

Rank 0 does the whole job as if it were alone, and the other ranks only run the commands that it sends. So the
clock, Ctrl-C and the disk each count in one place, and the processes cannot come to differ over them.
"""
