"""Every scheduling decision: state, inputs and the time go in; changes and effects come out."""
