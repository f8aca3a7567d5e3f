"""Each feature through the browser, REST, the command and Python."""
