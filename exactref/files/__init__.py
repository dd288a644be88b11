"""Case files: reading them as people save them, and writing them the same way every time."""
