#pragma once

/* Takes the way that has this name, if there is one. */
void take_way (const char *name);
