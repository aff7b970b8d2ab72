"""The names of the files that make a folder a project."""

SETTINGS_FILE = "xindaya.toml"
LOCK_FILE = "xindaya.lock"
STORE_FOLDER = ".xindaya"
