"""Files and folders in, translated files out: the only part of the pipeline that opens a file."""
