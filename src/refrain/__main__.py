from refrain.cli.entry import refrain

refrain()
