"""How a job marks the lines that `goldtrace run` shows. All else goes to the log only."""

NEWS = "goldtrace: "
ERROR = "goldtrace: error: "
