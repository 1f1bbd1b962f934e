#pragma once

#include <expat.h>

/* The line that a parser has reached. expat 2.9 deprecates the narrower call. */
static inline unsigned long long xml_line(XML_Parser parser)
{
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
    return XML_GetCurrentLineNumber64(parser);
#else
    return XML_GetCurrentLineNumber(parser);
#endif
}
