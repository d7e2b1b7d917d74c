"""The dashboard and the HTTP API. They read the store and send operators' commands, and hold no rules."""
