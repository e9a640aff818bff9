pub fn panic_if_asked() {}
