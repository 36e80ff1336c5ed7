public_HEADERS += lib/include/tensorlayout/size.h
