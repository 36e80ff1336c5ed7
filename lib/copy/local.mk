public_HEADERS += lib/include/tensorlayout/copy.h
