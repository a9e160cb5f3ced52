"""`refrain do`: a model does a job through the public verbs, and the job is recorded."""
