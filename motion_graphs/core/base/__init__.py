"""What all of the core uses: rotations, skeletons, signals, packing, errors and notices."""
