"""From flags and settings to a job and its models, and from those to a result on the screen."""
