"""The command as a Galaxy job runs it: messages name datasets and form fields, and suit the history."""
