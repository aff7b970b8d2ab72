"""YAML catalogues, as Rails, Symfony, Hugo and go-i18n write them."""
