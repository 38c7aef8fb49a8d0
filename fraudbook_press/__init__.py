"""What turns the chapters into a site, a print edition and slides. No chapter imports it."""
