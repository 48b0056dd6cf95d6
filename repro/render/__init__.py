"""Text for people: the terminal, Markdown and generated source. Nothing here decides anything."""
