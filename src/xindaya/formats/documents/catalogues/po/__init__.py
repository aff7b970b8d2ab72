"""The filter and the entries of gettext's PO and POT catalogues."""
