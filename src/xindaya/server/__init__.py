"""The HTTP server: the workbench, and the protocols of LibreTranslate, DeepL, DeepLX and Xindaya itself."""
