"""Desktop applications as a Surface: one neutral layer, over AT-SPI and X11 or over UI Automation and Win32."""
