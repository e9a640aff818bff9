//! Animation graphs, from op lists.
