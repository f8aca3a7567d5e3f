"""One function per user action, shared by the pages, REST, the command and notebooks."""
