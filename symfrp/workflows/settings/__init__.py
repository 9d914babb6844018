"""The settings of a job: how they are declared, those that jobs share, and the study file."""
