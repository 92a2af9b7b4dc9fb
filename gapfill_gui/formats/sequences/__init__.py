"""Files and pasted text that hold scaffolds or plain sequences."""
