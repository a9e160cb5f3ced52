"""All that happens before a run's first step: read the flow, bind the values, check the fence."""
