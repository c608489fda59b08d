"""trace2code tasks, made by running a fix's tests in a sandbox."""
