collect_ignore = ["lights"]  # it is imported only where it is installed
