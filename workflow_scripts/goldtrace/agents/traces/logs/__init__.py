"""Log formats. Each module here reads one, and declares it as `FORMAT`, a `values.LogFormat`."""
