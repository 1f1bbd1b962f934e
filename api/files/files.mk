EXTRA_LIBS += -lunistring
