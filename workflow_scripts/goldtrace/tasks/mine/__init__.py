"""Turn history into candidate tasks."""
