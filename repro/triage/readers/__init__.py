"""One reader for each thing that a tuner prints or stores."""
