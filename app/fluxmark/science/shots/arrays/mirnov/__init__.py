"""From the signals of an array of Mirnov probes to its lines, each with its m and n."""
