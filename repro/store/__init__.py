"""Case files on disk: writing them safely, and finding duplicates among them. It runs nothing."""
