# Jobs that load a model and the shards of large repositories go to Slurm; all others run where Snakemake
# does. docs/running.md says how to name a partition or an account, and how to change what jobs ask for.
executor: slurm
jobs: 50
# Outputs can take a while to show on a shared file system.
latency-wait: 60
# A job's one-line error is in its Slurm log.
show-failed-logs: true
slurm-init-seconds-before-status-checks: 10
# The plugin (2.8) waits for ever on a job that sacct reports as "CANCELLED by ...". With squeue, Slurm's
# MinJobAge must exceed the 180 s that can pass between checks; its default is 300.
slurm-status-command: squeue
# Slurm restarts a lost node's job on another node. `retries` would also repeat jobs that fail by themselves.
slurm-requeue: true
