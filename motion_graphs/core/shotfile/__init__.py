"""Takes described as plain data: by flags, by a shot file, and by files of points."""
