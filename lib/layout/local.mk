public_HEADERS += lib/include/tensorlayout/layout.h
