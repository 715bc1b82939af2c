/* The small player aborts on a panic and has no symbols, so unwinding tables would serve nothing. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
