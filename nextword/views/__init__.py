"""Draw records in a terminal, a page or a spreadsheet. Views compute nothing of their own."""
