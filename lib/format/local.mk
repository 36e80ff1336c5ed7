public_HEADERS += lib/include/tensorlayout/literal.h
public_HEADERS += lib/include/tensorlayout/npy.h
public_HEADERS += lib/include/tensorlayout/decoder.h
