EXTRA_LIBS += -lmeshoptimizer -ldraco -lstdc++
