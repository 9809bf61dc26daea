#pragma once

/* Makes blocks of @least_bytes or more go back to the system once they are freed. Call it first in
 * main. */
void clew_init_memory (int least_bytes);
