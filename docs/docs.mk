.PHONY: gallery

gallery: all ## render clients/examples into docs/gallery and write docs/gallery.md
	$(PYTHON) docs/gallery.py $(BUILD)/rasterd
