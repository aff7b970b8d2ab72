"""Word, PowerPoint and Excel files: Office Open XML (ECMA-376), in its transitional and strict forms."""
