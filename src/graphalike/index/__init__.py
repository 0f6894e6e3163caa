"""A searchable collection: storage, filters and search."""
