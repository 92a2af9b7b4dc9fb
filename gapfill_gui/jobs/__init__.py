"""One function for each job, which the window, the command line and the API all call."""
