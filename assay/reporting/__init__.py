"""What the web page and the HTML report share: the scripts, and the data that they show."""
