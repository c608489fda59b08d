"""The Snakemake workflow: its plan, its jobs and how they are started."""
