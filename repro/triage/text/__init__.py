"""From bytes, as people save and paste them, to pages of text that can be searched."""
