"""Entry points of the Snakemake rules: each reads tables, calls one stage and writes tables."""
