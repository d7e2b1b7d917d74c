"""From calendars to days, and from schedules to starts. Time is always an argument."""
