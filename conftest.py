"""Loads the plugin in a bare checkout. Installed, it is loaded by its entry point under the same name."""

pytest_plugins = ["repro.pytest_plugin"]
