"""Motion graphs on plain arrays: numpy only, in metres and seconds, Z up."""
