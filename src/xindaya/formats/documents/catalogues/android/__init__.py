"""The filter and the entries of Android's string resources."""
