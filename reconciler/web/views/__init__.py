"""What each page shows, as data. The API returns the same objects, so their fields are public."""
